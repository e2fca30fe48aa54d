// Eigen's matrices, as locals of a frame that aborts.
#include <cstdlib>
#include <vector>

#include <Eigen/Geometry>
#include <Eigen/Sparse>

void hold(const Eigen::Matrix2d &turn, Eigen::Vector3f *point)
{
    Eigen::MatrixXd dynamic(2, 3), empty;
    dynamic << 1, 2, 3, 4.5, 5, 6;
    Eigen::Matrix<int, 2, 2, Eigen::RowMajor> by_rows;
    by_rows << 1, 2, 3, 4;
    Eigen::ArrayXf steps = Eigen::ArrayXf::LinSpaced(4, 0, 1);
    Eigen::Quaterniond rotation(1, 0, 0.5, 0);
    Eigen::SparseMatrix<double> sparse(3, 3);
    sparse.insert(0, 1) = 7;
    sparse.insert(2, 2) = 8;
    std::vector<Eigen::Vector2i> corners = {{1, 2}, {3, 4}};
    struct {
        int id;
        Eigen::Vector2d place;
    } body = {3, {0.25, -1}};
    abort();
}

int main()
{
    Eigen::Vector3f point(1, 2, 3);
    hold(Eigen::Matrix2d::Identity(), &point);
}
